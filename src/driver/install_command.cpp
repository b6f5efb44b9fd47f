#include "wheelaudit/driver/install_command.hpp"

namespace wheelaudit::driver {

std::string install_command(Package::Installer installer, const Tree& environment, const std::string& path,
                            const Strings& requirements) {
  const std::string wanted = join(transformed(requirements, shell_word), " ");
  const std::string place = shell_word(path);
  const bool is_plain_folder = environment.site_packages == environment.root;
  if (installer == Package::Installer::conda && !is_plain_folder)
    return fmt::format("conda install -p {} {}", place, wanted);
  if (installer == Package::Installer::uv)
    return fmt::format("uv pip install {} {} {}", is_plain_folder ? "--target" : "-p", place, wanted);
  return is_plain_folder
             ? fmt::format("pip install --upgrade --target {} {}", place, wanted)
             : fmt::format("{} -m pip install {}", shell_word(join_path(path, "bin/python")), wanted);
}

}  // namespace wheelaudit::driver
