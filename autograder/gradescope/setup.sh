#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image.
set -euo pipefail
cd /autograder/source
umask 022 # Student code has to read the libraries, as another user.

if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    echo "This autograder needs Python 3.10 or newer. Choose the Ubuntu 22.04 base image." >&2
    exit 1
fi
if ! python3 -c 'import ctypes, ensurepip, venv; ctypes.CDLL("libseccomp.so.2")' 2>/dev/null; then
    if command -v apt-get >/dev/null; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
            python3-venv libseccomp2
    else
        dnf install -y python3-pip libseccomp
    fi
fi

python3 -m venv /opt/ml-autograder
python=/opt/ml-autograder/bin/python
$python -m pip install --no-cache-dir --prefer-binary -r requirements.txt -c pins.txt
$python -m pip install --no-cache-dir --no-deps --no-index ./ml_autograder-*.whl
$python -I -m autograder.gradescope.selftest
