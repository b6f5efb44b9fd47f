#pragma once

#include "wheelaudit/python/syntax/grammar.hpp"

namespace wheelaudit::python::grammar {

// Sets of Pythons, as in SyntaxFault.
using Minors = std::uint32_t;
constexpr Minors every_python = 0xFF00;
constexpr Minors older_than(int minor) { return every_python & ((1U << minor) - 1); }
constexpr Minors since(int minor) { return every_python & ~older_than(minor); }

// Keeps the first fault of each Python.
class Faults {
 public:
  void add(Minors minors, int line, std::string_view reason);
  void add_feature(int minor, int line, std::string_view feature);
  std::vector<SyntaxFault> take() { return std::move(faults_); }

 private:
  Minors refusing_by(int line) const;

  std::vector<SyntaxFault> faults_;
};

}  // namespace wheelaudit::python::grammar
