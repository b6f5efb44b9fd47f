// The grammars of single metadata fields. Each function tells what is wrong with a value, as words that
// follow it in a sentence, or gives nothing.
#pragma once

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::pypi {

std::string licence_expression_fault(std::string_view expression);
std::string content_type_fault(std::string_view value);
std::string url_fault(std::string_view url);
// Of Author-email or Maintainer-email, such as `Ada <ada@example.org>`.
std::string address_fault(std::string_view field);

std::string classifier_fault(std::string_view classifier);
// "did you mean ...?", or nothing. It compares with every classifier, so ask sparingly.
std::string nearest_classifiers(std::string_view classifier);

}  // namespace wheelaudit::pypi
