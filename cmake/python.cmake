# The extension module of the Python package. pip builds it, by way of pyproject.toml.
find_package(Python 3.15 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS src/python/host.cpp src/python/module.cpp)
target_link_libraries(_native PRIVATE wmark_cli)
target_compile_definitions(_native PRIVATE WMARK_VERSION="${PROJECT_VERSION}")
# No manylinux system has a libstdc++ as new as the compiler's, so the module carries a private one.
target_link_options(_native PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
# Its own sources are not written for our warnings, nor to be compiled as one.
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
target_compile_options(nanobind-static PRIVATE -w)
install(TARGETS _native LIBRARY DESTINATION wmark COMPONENT python)
