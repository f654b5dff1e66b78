# Sourced before pip builds the package: with the release preset's settings, ccache has the objects.
CMAKE_CXX_COMPILER_LAUNCHER=$(command -v ccache || true)
export CMAKE_CXX_COMPILER_LAUNCHER
export SKBUILD_CMAKE_DEFINE="CMAKE_COMPILE_WARNING_AS_ERROR=${CI:-OFF}"
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# The compiler's name counts too, and pip would take Python's "g++" where CMake takes "c++".
export CXX=${CXX:-c++}
