// Small pieces that several rules use.
#pragma once

#include <functional>

#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit {

// Turns the readers' problems of one kind into errors.
void report_problems(const Tree& tree, Problem::Kind kind, Findings& out);

// The libraries that some of the findings are about, for a headline that they share.
Strings libraries_of(const Findings& findings, const std::vector<size_t>& chosen);

// Records the loader's own message, which is the text that users search for.
void quote_loader(Finding& finding, const std::string& message);

// Calls `visit` once for each object that the input is to answer for, with the first load that has it.
// Imports come before the other loads.
void for_each_loaded(const Resolution& resolution,
                     const std::function<void(const Load&, const Object&)>& visit);

// A finding for each file that the loader refuses for one cause. With `only_imports_fail`, a file that
// no import loads gets a warning.
void report_refusals(const Judgement& judgement, Refusal::Cause cause, bool only_imports_fail, Findings& out);

// True for two builds of one module, such as MPI.mpich.so and MPI.openmpi.so.
bool are_alternatives(const Load& a, const Load& b);

// "torch 2.5.1", or the file's name if it belongs to no package.
std::string project_of(const File& file);
std::string where_is(const File& file);

// A binary for another CPU or libc is an error, unless it is a spare that nothing loads.
Finding describe_foreign(const Judgement& judgement, const File& file, std::string message);
// False for a pure wheel, and for one whose tags name another CPU or libc. Other rules speak of those.
bool is_meant_for(const Judgement& judgement);

}  // namespace wheelaudit
