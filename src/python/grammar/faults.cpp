#include "python/grammar/faults.hpp"

namespace wheelaudit::python::grammar {

Minors Faults::refusing_by(int line) const {
  Minors minors = 0;
  for (const SyntaxFault& fault : faults_)
    if (fault.line <= line) minors |= fault.minors;
  return minors;
}

// Some faults show only at the end of their function, so they do not come in order.
void Faults::add(Minors minors, int line, std::string_view reason) {
  minors &= ~refusing_by(line);
  if (minors == 0) return;
  for (SyntaxFault& fault : faults_) fault.minors &= ~minors;
  std::erase_if(faults_, [](const SyntaxFault& fault) { return fault.minors == 0; });
  faults_.insert(std::ranges::upper_bound(faults_, line, {}, &SyntaxFault::line),
                 {line, std::string(reason), minors});
}

void Faults::add_feature(int minor, int line, std::string_view feature) {
  if ((older_than(minor) & ~refusing_by(line)) != 0)
    add(older_than(minor), line, fmt::format("{} needs Python 3.{}", feature, minor));
}

}  // namespace wheelaudit::python::grammar
