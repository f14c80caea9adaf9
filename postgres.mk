# make test-postgres, make bench-postgres PHOTOS=folder

POSTGRES := .cache/postgres/bin/postgres
# PostgreSQL refuses to be root, and another user may not reach the checkout, so a copy is run.
WITH_POSTGRES = copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && cp -R .cache/postgres/. "$$copy" && chmod -R a+rX "$$copy" && \
	SEMBLANCE_POSTGRES_BIN="$$copy/bin"

.PHONY: test-postgres lint-postgres bench-postgres

test-postgres: $(POSTGRES) | need-go
	$(WITH_POSTGRES) go test -tags nodynamic,postgres -count 1 -parallel 4 ./edge/store/postgres/...

lint: lint-postgres

lint-postgres: $(LINT)
	$(LINT) run --build-tags nodynamic,postgres ./edge/store/postgres/...

bench-postgres: $(POSTGRES) | need-go
	$(WITH_POSTGRES) go run ./bench/postgres --photos="$$PHOTOS" $(if $(ITEMS),--items $(ITEMS))

$(POSTGRES):
	@scripts/need micromamba
	micromamba create -y -q -p '$(abspath .cache/postgres)' --override-channels -c conda-forge postgresql=18 'pgvector>=0.8'
