// What a folder stands for: an environment, the wheels and sdists beneath it, or a tree of ELF files. An
// environment may have wheels lying in it too, as a `dist` has once a wheel is unzipped there.
#pragma once

#include "wheelaudit/scan/arguments.hpp"

namespace wheelaudit::scan {

// Throws Failure.
std::vector<Input> inputs_in_folder(const std::string& folder, const PassedOver& passed_over, Sdists sdists);

// A venv or a conda environment, which has a Python of its own.
bool is_prefix(const std::string& folder);

// A signature, an attestation or the like.
bool accompanies_wheels(std::string_view path);
bool is_taken_as_sdist(std::string_view path, Sdists sdists);

}  // namespace wheelaudit::scan
