# SPDX-License-Identifier: MIT
# FILES narrows the check to some files or folders.

.PHONY: lint

lint:
	@scripts/lint $(FILES)
