# The compiler and libraries that scripts/build installs into .deps/build.
# scripts/conda_env.py fills in the machine's {platform}, such as linux-64.
name: wheelaudit
channels:
  - conda-forge
dependencies:
  - catch2=3.16.0
  - ccache=4.14
  - cli11=2.7.2
  - cmake=4.4.4
  - fmt=12.2.0
  - gxx_{platform}=14.4.0
  - isa-l=2.32.1
  - libarchive=3.8.9
  - libcapstone=5.0.9
  - libcurl=8.23.0
  - libdwarf-dev=2.1.0
  - liblief=0.17.6
  - libutf8proc=2.11.3
  - libxml2-devel=2.15.4
  - libzip=1.12.1
  - ninja=1.13.2
  - nlohmann_json=3.12.0
  - openssl=3.6.5
  - sysroot_{platform}=2.17
  - tomlplusplus=3.3.0
  - zlib-ng=2.3.3
  - zstd=1.5.7
