# The bpy module exists for Python 3.11 and 3.13 only.
PYTHON ?= $(shell for name in python3 python3.11 python3.13; do \
	$$name -c 'import sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 13)])' 2>/dev/null \
	&& echo $$name && break; done)
BLENDER ?= $(shell command -v blender)
VENV ?= .venv
BPY ?= requirements/blender.txt
export BLENDER
CAPTURES ?= ../shared/mocap
SCORERS ?= ../shared/yardstick
MOTION ?= ../shared/corpus ../shared/mocap/pairs

PY = $(VENV)/bin/python
INSTALL = -m pip install --quiet --no-compile --disable-pip-version-check
HEADLESS = "$(BLENDER)" -b --factory-startup --offline-mode --python-exit-code 1
SOURCES = __init__.py batch.py algorithms benchmarks cli operators panels scene tools training workflows
NEED_PYTHON = @test -n "$(PYTHON)" || { echo "Install Python 3.11 or 3.13, or set PYTHON."; exit 1; }

.PHONY: demo test test-windows test-needs readers wheels zip lint bench pictures film tabs first-steps train

demo: $(VENV)/blender.done
	$(PY) batch.py --demo --auto --out out --format blend,bvh
	@echo "The results are in $(CURDIR)/out: open the .blend in Blender, or index.html in a browser."

ifeq ($(BLENDER),)
test-needs: $(VENV)/tests.done

test: test-needs
	$(PY) tests/run.py -- -q $(ARGS)
else
# pytest and hypothesis for Blender's own Python. Sets $$libraries to their folder.
LIBRARIES = version=$$($(HEADLESS) --python-expr "import sys; print('python', *sys.version_info[:2])" \
		| awk '/^python / { print $$2 "." $$3 }') && libraries="$$PWD/build/pytest-$$version" && \
	{ cmp -s requirements/pytest.txt "$$libraries/done" || { $(PY) $(INSTALL) --upgrade \
		--target "$$libraries" --python-version $$version --only-binary :all: \
		-r requirements/pytest.txt && cp requirements/pytest.txt "$$libraries/done"; }; }

test-needs: $(VENV)/tests.done wheels
	$(LIBRARIES)

# Both halves run, whichever fails. Status 5 says that ARGS chose none of a half's cases.
test: $(VENV)/tests.done wheels
	$(LIBRARIES) || exit; \
	TEST_LIBRARIES="$$libraries" $(HEADLESS) --python tests/run.py -- -q -m "not scipy and not venv" $(ARGS); \
	inside=$$?; $(PY) tests/run.py -- -q -m "scipy or venv" $(ARGS); \
	case "$$inside $$?" in "0 0" | "0 5" | "5 0") ;; *) exit 1 ;; esac
endif

# The same tests on Python and bpy for Windows, under Wine.
test-windows:
	$(NEED_PYTHON)
	PYTHON=$(PYTHON) bash tests/windows/install.sh
	bash tests/windows/python -u tests/run.py -- -q -m "not scipy and not venv" $(ARGS)

# What the zip bundles. A Blender executable needs them to read C3D from a checkout.
wheels: $(VENV)/blender.done
	$(PY) tools/fetch_wheels.py

# The programs that judge exports. Without them, those tests skip.
readers:
	PYTHON=$(PYTHON) bash tests/readers/install.sh

zip: $(VENV)/blender.done
	rm -f dist/*.zip
	$(PY) tools/build_zip.py dist

# mypy takes a package's name from its folder, and the checkout may be called anything.
lint: .venv-lint/done
	.venv-lint/bin/ruff check .
	.venv-lint/bin/ruff format --check .
	rm -rf build/types && mkdir -p build/types/smooth_and_segment
	cp -R $(SOURCES) build/types/smooth_and_segment
	cd build/types && ../../.venv-lint/bin/mypy --config-file ../../pyproject.toml \
		--cache-dir ../mypy --explicit-package-bases smooth_and_segment

bench: $(VENV)/bench.done
	$(PY) tools/bench.py "$(CAPTURES)" "$(SCORERS)" $(ONLY)

pictures: $(VENV)/bench.done
	$(PY) tools/bench.py "$(CAPTURES)" "$(SCORERS)" $(ONLY) --pictures

train: $(VENV)/training.done
	OPENBLAS_NUM_THREADS=1 $(PY) tools/train.py $(MOTION) $(addprefix --only=,$(ONLY))

# $(call IN_WINDOW,width,height,script) runs that on the zip, with an empty folder for pictures.
# It needs Blender, Xvfb and ImageMagick.
IN_WINDOW = rm -rf build/$@ && mkdir -p build/$@ && BLENDER_USER_RESOURCES=build/$@/user \
	xvfb-run -a -s '-screen 0 $(1)x$(2)x24' "$(BLENDER)" --factory-startup --offline-mode \
	-p 0 0 $(1) $(2) --python tools/$(3) -- "$$PWD"/dist/*.zip

# The README's animation.
film: zip
	$(call IN_WINDOW,1200,760,window.py) --film build/$@
	convert -delay 5 build/$@/*.png -crop 990x660+0+78 +repage +dither -colors 96 +remap \
		-fuzz 2% -layers Optimize docs/images/main-job.gif

# The picture of docs/panel.md.
tabs: zip
	$(call IN_WINDOW,1920,1080,window.py) --tabs build/$@
	convert build/$@/*.png +repage +append +dither -colors 64 -strip docs/images/panel.png

# The pictures of docs/first-ten-minutes.md.
first-steps: zip
	$(call IN_WINDOW,1100,860,first_steps.py) "$(CAPTURES)" build/$@
	mogrify -path docs/images +dither -colors 64 -strip build/$@/*.png

$(VENV)/blender.done: $(BPY)
	$(NEED_PYTHON)
	$(PYTHON) -m venv $(VENV)
	$(PY) $(INSTALL) -r $(BPY)
	touch $@

$(VENV)/%.done: $(VENV)/blender.done $(wildcard requirements/*.txt)
	$(PY) $(INSTALL) -r $(BPY) -r requirements/$*.txt
	touch $@

.venv-lint/done: requirements/lint.txt
	$(NEED_PYTHON)
	$(PYTHON) -m venv .venv-lint
	.venv-lint/bin/python $(INSTALL) -r requirements/lint.txt
	touch $@
