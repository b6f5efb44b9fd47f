// What nearly every file uses. Each gets it through its own header, so no other names these one by one.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/base/limits.hpp"
#include "wheelaudit/base/path.hpp"
#include "wheelaudit/base/phrases.hpp"
#include "wheelaudit/base/text.hpp"
