// Lines for a terminal or a log, with colour where it is wanted and a blank line between blocks.
#pragma once

#include "wheelaudit/base/io/output.hpp"
#include "wheelaudit/report/escape.hpp"

namespace wheelaudit::report {

// The parameters of ANSI's "select graphic rendition".
namespace style {
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "32";
constexpr std::string_view yellow = "1;33";
constexpr std::string_view cyan = "1;36";
}  // namespace style

class TextLines {
 public:
  TextLines(Output& output, bool has_color) : output_(output), has_color_(has_color) {}

  void write(std::string_view start, std::string_view styled = "", std::string_view style = "",
             std::string_view rest = "") {
    const bool paint = has_color_ && !styled.empty() && !style.empty();
    output_.write(fmt::format("{}{}{}{}{}\n", log_safe(start), paint ? fmt::format("\x1b[{}m", style) : "",
                              log_safe(styled), paint ? "\x1b[0m" : "", log_safe(rest)));
    is_empty_ = false;
  }

  void start_block() {
    if (!is_empty_) write("");
    is_in_block_ = true;
  }
  void end_block() {
    if (std::exchange(is_in_block_, false)) write("");
  }
  bool is_in_block() const { return is_in_block_; }

 private:
  Output& output_;
  bool has_color_;
  bool is_empty_ = true;
  bool is_in_block_ = false;
};

}  // namespace wheelaudit::report
