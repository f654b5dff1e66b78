# The short way in. It installs missing system packages, which plain CMake does not:
#   cmake --preset release && cmake --build --preset release && ctest --preset release

PREFIX ?= /usr/local

.PHONY: all test demo install deb wheel check bench format clean
.NOTPARALLEL:

all:
	@scripts/packages.sh build
	@scripts/build.sh release wm -DWMARK_TESTS=OFF

test:
	@scripts/packages.sh build test
	@scripts/test.sh release

demo: all
	@scripts/demo.sh

install:
	@scripts/packages.sh build
	@scripts/build.sh release all -DWMARK_TESTS=OFF
	cmake --install build/release --prefix "$(PREFIX)"

# Both leave their package in build/dist.
deb:
	@scripts/deb.sh

wheel:
	@scripts/wheel.sh

# ONLY="format tidy" picks some of the scripts in scripts/checks/.
check:
	@scripts/packages.sh build test
	@scripts/check.sh $(ONLY)

bench: all
	@scripts/packages.sh bench
	@scripts/venv.sh build/bench/venv bench/requirements.txt
	@scripts/venv.sh build/bench/flink-venv bench/flink-requirements.txt /usr/bin/python3
	@scripts/python-venv.sh >&2
	build/bench/venv/bin/python bench/run.py --wm build/release/wm --work build/bench $(ARGS)

format:
	@scripts/format.sh

clean:
	rm -rf build
