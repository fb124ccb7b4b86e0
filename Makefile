# Each target works on a fresh clone, and installs what it needs. `make` alone lists them.

SHOAL := dist/bin/shoal.js
INSTALLED := node_modules/.package-lock.json
BUILD_INPUTS := $(wildcard bin cluster shards src proto buf*.yaml scripts/*.ts) package.json tsconfig.json $(INSTALLED)

# Debian puts servers in /usr/sbin, which is not on an ordinary user's PATH.
export PATH := $(CURDIR)/.tools/bin:$(PATH):/usr/sbin

# A URL reaches the shell in a variable, unexpanded, so that its & $ ' and " mean nothing to make or to the shell.
override URL := $(value URL)
override ARGS := $(value ARGS)
export URL

.PHONY: help crawl demo cluster add-shard status cluster-down test test-slow test-damage test-check-memory test-mirror test-replay test-spark test-wordpress simulate fuzz bench bench-scale build test-tools node-version
.DELETE_ON_ERROR:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-17s %s\n", $$1, $$2 }' Makefile

crawl: build ## Crawl a site: make crawl URL='https://example.com/' ARGS='--max-pages 100'
	@node $(SHOAL) crawl $${URL:+"$$URL"} $(ARGS)

demo: build ## Crawl a small bundled site, with no network
	@node --import tsx examples/demo-site/demo.ts

cluster: build ## Start a cluster in ./shoal-data, in the background: make cluster SHARDS=5
	@scripts/need nats-server
	@node $(SHOAL) cluster up --detach $(if $(SHARDS),--shards '$(SHARDS)') $(ARGS)
	@command -v shoal >/dev/null || echo 'Until `npm link` puts it on your PATH, shoal is: node $(SHOAL)'

add-shard: build ## Add a shard to the cluster
	@node $(SHOAL) cluster add $(ARGS)

status: build ## Show how far the crawl has come, shard by shard
	@node $(SHOAL) status $(ARGS)

cluster-down: build ## Stop the cluster; its directory can still be read and crawled on
	@node $(SHOAL) cluster down $(ARGS)

test: build test-tools ## Build, lint and run all tests but the slowest
	npm run -s lint
	npm run -s test:built

test-slow: build test-tools ## Run the tests that `make test` leaves out
	SLOW_TESTS=1 npm run -s test:built

test-spark: build ## Rank and audit a crawl with Spark, on two executors, and compare with shoal's own answers
	@scripts/spark
	@node --import tsx test/spark/main.ts

test-check-memory: build ## Hold `shoal check` to its memory limit, on up to 500,000 links
	@node --import tsx test/check-memory/main.ts

test-wordpress: build ## Crawl a members-only WordPress with --login, and revoke the login meanwhile
	@node --import tsx test/wordpress/main.ts

test-replay: build ## Replay a manual, large galleries and an app in ReplayWeb.page, and compare with the live sites
	@scripts/replaywebpage
	@scripts/need chromium manuals
	REPLAY_FULL=1 npx ava --timeout 20m test/replay/replay.test.ts

test-mirror: build ## Mirror real manuals, open them from disk in Chromium, and check their links with lychee
	@scripts/need chromium manuals mkdocs lychee
	@node --import tsx test/mirror/main.ts

test-damage: build ## Damage a directory in 200 ways, where `make test-slow` tries 20
	DAMAGE_WAYS=200 npx ava test/damage/any-file.test.ts

simulate: build ## Crash simulated clusters: SEEDS=200 runs that many, SEED=7 replays one
	@SEEDS='$(SEEDS)' SEED='$(SEED)' FROM='$(FROM)' node --import tsx test/support/simulator/main.ts

fuzz: build ## Fuzz every parser: TIME=60 seconds, SEED=7 replays a run, ONLY=html,css picks parsers
	@SEED='$(SEED)' TIME='$(TIME)' ONLY='$(ONLY)' node --import tsx test/fuzz/main.ts

bench: build ## Measure shoal beside its peers: SITES=news ONLY=shoal,wget2 NODES=20,24 RUNS=3 ARTICLES=DIR
	@bench/run

bench-scale: build ## Measure large crawls of a generated web, for hours: ONLY=broad,catalog picks scenarios
	@bench/scale/run

# `npm ci` builds too, so the check comes after it. tsc writes its output even when it fails; that must not look fresh.
build: $(INSTALLED) ## Install and compile, if anything has changed
	@if [ ! -x $(SHOAL) ] || [ -n "$$(find $(BUILD_INPUTS) -newer $(SHOAL))" ]; then \
	  echo 'Building…' >&2; npm run -s build >&2 || { rm -f $(SHOAL); exit 1; }; \
	fi

# All that the tests need from the network, so that they can then run without one.
test-tools: $(INSTALLED)
	@scripts/minio
	@scripts/replaywebpage
	@scripts/need openssl nats-server
	@scripts/need chromium || echo 'The tests of --render will be skipped.' >&2

$(INSTALLED): package-lock.json | node-version
	@echo 'Installing packages…' >&2
	@npm ci --include=dev --no-audit --no-fund >&2

node-version:
	@scripts/check-node
