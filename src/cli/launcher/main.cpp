// The `wheelaudit` of the musllinux wheel. A program names its loader by an absolute path, so it cannot ask
// for one that lies beside it. This static program runs the bundled glibc loader, which starts the real one.
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

#ifdef __aarch64__
constexpr const char* loader_name = "ld-linux-aarch64.so.1";
#else
constexpr const char* loader_name = "ld-linux-x86-64.so.2";
#endif

using Path = std::array<char, PATH_MAX>;

Path joined(const char* folder, const char* name) {
  Path path{};
  std::snprintf(path.data(), path.size(), "%.3900s/%.100s", folder, name);
  return path;
}

int fail(const char* what) {
  std::fprintf(stderr, "wheelaudit: cannot start: %s: %m\n", what);
  return 2;
}

}  // namespace

int main(int argc, char** argv) {
  // The kernel gives the path that it ran, and needs no /proc for that.
  const auto* started =
      reinterpret_cast<const char*>(getauxval(AT_EXECFN));  // NOLINT(performance-no-int-to-ptr)
  Path bin{};
  if (realpath(started, bin.data()) == nullptr) return fail(started);
  setenv("WHEELAUDIT_LAUNCHER", bin.data(), 1);
  // It names libraries for musl, which the bundled loader must not see. The program puts it back.
  if (const char* preload = std::getenv("LD_PRELOAD")) setenv("WHEELAUDIT_LAUNCHER_PRELOAD", preload, 1);
  unsetenv("LD_PRELOAD");
  *std::strrchr(bin.data(), '/') = '\0';

  Path folder = joined(bin.data(), "../libexec/wheelaudit");
  // `pip install --target` may keep a wheel's data in a folder of that name.
  if (const Path other = joined(bin.data(), "../data/libexec/wheelaudit"); access(other.data(), F_OK) == 0)
    folder = other;
  const Path loader = joined(folder.data(), loader_name);
  const Path program = joined(folder.data(), "wheelaudit");

  // Options, unlike variables, do not reach the helpers that the program runs, nor its audit.
  const std::array first{loader.data(), "--inhibit-cache", "--library-path",
                         static_cast<const char*>(folder.data()), program.data()};
  auto** arguments = static_cast<const char**>(std::calloc(first.size() + argc + 1, sizeof(char*)));
  if (arguments == nullptr) return fail("memory");
  std::copy(argv + (argc > 0 ? 1 : 0), argv + argc, std::copy(first.begin(), first.end(), arguments));
  execv(loader.data(), const_cast<char**>(arguments));
  return fail(loader.data());
}
