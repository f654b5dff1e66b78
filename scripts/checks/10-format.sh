#!/bin/sh
exec scripts/format.sh --check
