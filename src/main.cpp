#include "cli/program.hpp"

// jemalloc reads its options from here. State is many tables of less than a huge page each, and
// jobs are about a tenth faster if the kernel backs those with huge pages too.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] const char* const malloc_conf = "thp:always";

int main(int argc, char** argv) { return wmark::run_program({argv + 1, argv + argc}); }
