// Programs that embed wheelaudit know the header by this name.
#pragma once

#include "wheelaudit/systems/linux/platform/profile.hpp"
