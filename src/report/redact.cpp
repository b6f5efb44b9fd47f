#include "wheelaudit/report/redact.hpp"

#include "report/result_fields.hpp"
#include "wheelaudit/base/secrets.hpp"

namespace wheelaudit::report {

namespace {

// It goes through the fields of results, so that a new one is safe by default.
struct FieldRedactor {
  template <class Value>
  void visit(Value& value) {
    if constexpr (std::same_as<Value, std::string>)
      base::redact(value);
    else if constexpr (std::same_as<Value, Detail>)
      std::visit([this](auto& held) { this->visit(held); }, value);
    else if constexpr (requires { value.second; })
      visit(value.second);
    else if constexpr (requires { value.has_value(); })
      value ? visit(*value) : void();
    else if constexpr (std::ranges::range<Value>)
      for (auto& item : value) visit(item);
    else if constexpr (std::is_class_v<Value>)
      list_fields(*this, value);
  }

  void operator()(const char* /*key*/, auto& value, Stored /*how*/ = Stored::optional) { visit(value); }
  void details(const char* /*key*/, Details& details, const Flags& /*flags*/) { visit(details); }
  static bool omits(const auto& /*optional*/) { return false; }
  void group(const char* /*key*/, bool /*is_present*/, auto list) { list(*this); }
  void derived(const char* /*key*/, const auto& /*value*/) {}
};

}  // namespace

void redact(Result& result) { FieldRedactor().visit(result); }

}  // namespace wheelaudit::report
