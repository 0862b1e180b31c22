# Every target first builds the environment in .conda/, and rebuilds it when its description changes.
ENV := $(CURDIR)/.conda
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool) 2>/dev/null)))
TOOL := $(notdir $(CONDA))
# Quarto and rpy2 work only in an activated environment. conda would hold back the output until the end.
RUN := "$(CONDA)" run $(if $(filter conda,$(TOOL)),--no-capture-output) -p "$(ENV)"
CREATE := $(if $(filter micromamba,$(TOOL)),create,env create)
# JAX has no wheel for Intel Macs.
ifeq ($(shell uname -sm),Darwin x86_64)
EXTRAS := dev
else
EXTRAS := dev,keras
endif
# The explorer's tests need a browser. It has an environment of its own, which users need not build.
# On Linux, conda-forge's Firefox does not bring the libraries and fonts that it needs.
BROWSER_PACKAGES := firefox geckodriver
ifeq ($(shell uname -s),Linux)
BROWSER_PACKAGES += gtk3 alsa-lib dbus xorg-libx11 fonts-conda-forge
endif

.PHONY: setup browser report test lint test-python test-install test-r bench
.NOTPARALLEL:

setup: .conda/.python .conda/.shapviz .conda/.r-package

browser: .conda/.created .browser/.created

report: setup
	$(RUN) quarto render reports/

test: lint test-install test-python test-r

lint: setup
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

test-python: setup browser
	$(RUN) pytest -n auto --dist worksteal

test-install: setup
	$(RUN) pytest tests/install/test_wheel.py

# R CMD check runs the testthat tests.
test-r: setup
	$(RUN) Rscript r/tools/lint.R
	$(RUN) Rscript r/tools/document.R
	$(RUN) Rscript r/tools/check.R

# For some only: make bench ONLY="tuning search"
bench: setup browser
	$(RUN) python -m pip install --quiet -e ".[bench]"
	$(RUN) python -m benchmarks $(ONLY)

.conda/.created: environment.yml
ifeq ($(CONDA),)
	@echo "mixwright sets itself up with micromamba, mamba or conda, and none of them is on the PATH."
	@echo "Install one (see https://mamba.readthedocs.io), or get the Python toolkit alone with: pip install ."
	@exit 1
endif
	rm -rf "$(ENV)"
	"$(CONDA)" $(CREATE) --yes -p "$(ENV)" -f environment.yml
	touch $@

.browser/.created:
	rm -rf .browser
	"$(CONDA)" create --yes -p "$(CURDIR)/.browser" --override-channels -c conda-forge $(BROWSER_PACKAGES)
	touch $@

.conda/.python: .conda/.created pyproject.toml
	$(RUN) python -m pip install -e ".[$(EXTRAS)]"
	touch $@

# Tried once. To try again, delete .conda/.shapviz.
.conda/.shapviz: .conda/.created
	$(RUN) Rscript r/tools/get_shapviz.R
	touch $@

# The folders are listed too, since they change when a file is deleted.
.conda/.r-package: .conda/.created r/DESCRIPTION r/NAMESPACE r/R r/man $(wildcard r/R/*.R r/man/*.Rd)
	$(RUN) R CMD INSTALL --library="$(ENV)/lib/R/library" r
	touch $@
