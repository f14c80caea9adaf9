# make test-postgres, make bench-postgres PHOTOS=folder

POSTGRES := .cache/postgres/bin/postgres
WITH_POSTGRES = SEMBLANCE_POSTGRES_BIN='$(abspath $(dir $(POSTGRES)))'
# PostgreSQL refuses to be root, and another user may not reach the checkout. It has its own
# path built in, so a plain copy will not do.
ifeq ($(shell id -u),0)
WITH_POSTGRES = clone=$$(mktemp -d) && trap 'rm -rf "$$clone"' EXIT && \
	micromamba create -y -q -p "$$clone/postgres" --clone '$(abspath .cache/postgres)' && chmod -R a+rX "$$clone" && \
	SEMBLANCE_POSTGRES_BIN="$$clone/postgres/bin"
endif

.PHONY: test-postgres lint-postgres bench-postgres

test-postgres: $(POSTGRES) | need-go
	-@scripts/need pgbouncer # one test is skipped without it
	$(WITH_POSTGRES) go test -tags nodynamic,postgres -count 1 -parallel 4 ./edge/store/postgres/...

lint: lint-postgres

lint-postgres: $(LINT)
	$(LINT) run --build-tags nodynamic,postgres ./edge/store/postgres/...

bench-postgres: $(POSTGRES) | need-go
	$(WITH_POSTGRES) go run ./bench/postgres --photos="$$PHOTOS" $(if $(ITEMS),--items $(ITEMS))

$(POSTGRES):
	@scripts/need micromamba
	micromamba create -y -q -p '$(abspath .cache/postgres)' --override-channels -c conda-forge postgresql=18 'pgvector>=0.8'
