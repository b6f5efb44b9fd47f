# The cross compiler that `scripts/build aarch64` installs into .deps/aarch64.
name: wheelaudit-aarch64
channels:
  - conda-forge
dependencies:
  - gxx_impl_linux-aarch64=14.3.0
  - sysroot_linux-aarch64=2.17
