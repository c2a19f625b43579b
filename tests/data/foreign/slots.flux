#!/bin/sh
#flux: -N2 -n5 -c 2 -g=1 --time=1.5h -S system.bank=b --output={{id}}
