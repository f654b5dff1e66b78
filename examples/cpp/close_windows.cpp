// Prints each minute's sealed value and corrections for a file of events.
#include <iostream>
#include <wmark/wmark.hpp>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: close_windows FILE\n";
    return 2;
  }
  try {
    const wmark::Result result =
        wmark::call("close", {argv[1]}, wmark::Options().set("size", "1m").set("lateness", "30s"));
    for (const std::string& notice : result.notices) std::cerr << notice << '\n';
    std::cout << result.output;
    return 0;
  } catch (const wmark::Failure& failure) {
    std::cerr << failure.what() << '\n';
    return failure.exit_code();
  }
}
