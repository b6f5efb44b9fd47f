// An installer unpacks a wheel into site-packages, except for NAME-VERSION.data/SCHEME/, whose files go to
// that scheme's folder, such as bin for `scripts` (the "Binary distribution format" specification). Here the
// folders lie under Tree::wheel_prefix.
#pragma once

#include "wheelaudit/model/package.hpp"

namespace wheelaudit::packaging {

// The version in the folder's name is the tag's, or `3.X` if the wheel suits many.
std::string site_packages_of(const WheelName& name);

// `platlib` for `demo-1.0.data/platlib/x`. Empty if the member is not in a `.data` folder.
std::string_view data_scheme_of(std::string_view member);
bool is_known_data_scheme(std::string_view scheme);

std::string installed_path(std::string_view member, const std::string& site_packages);

// The project and version in `demo-1.0.dist-info` or `demo-1.0.data`.
std::pair<std::string_view, std::string_view> split_folder_name(std::string_view folder);

}  // namespace wheelaudit::packaging
