#!/bin/sh
exec scripts/test.sh asan
