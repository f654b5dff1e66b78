#!/bin/sh
exec scripts/test.sh tsan
