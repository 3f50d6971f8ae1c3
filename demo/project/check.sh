#!/bin/sh
# Tests the conversion that is named, or else all that are written.
export LC_ALL=C
while read -r name amount expected; do
    if [ "${1:-$name}" = "$name" ] && [ -f "convert/$name.awk" ]; then
        echo "$amount $expected $(echo "$amount" | awk -f "convert/$name.awk")"
    fi
done <tests.txt | awk '
    $3 / $2 < 0.9999 || $3 / $2 > 1.0001 { print $1 " gave " $3 ", expected " $2; failed++ }
    END { print NR - failed " passed, " failed + 0 " failed"; exit failed > 0 }'
