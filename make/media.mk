# The figures of the pages on sound, video and profiles. Each target rewrites its tables there,
# and each that ends in -speed takes under a minute. These variables name folders:
#   PHOTOS  unrelated JPEG photos         SETS    sets of JPEG photos, with a folder for each group
#   MUSIC   tracks, anywhere below        SOUNDS  sets of short sounds, with a folder for each group
#   CLIPS   videos, with a folder for the copies of each
# SETS, MUSIC and SOUNDS may list several, with commas between.
.PHONY: bench-sound bench-sound-speed bench-video bench-video-speed bench-copies bench-copies-speed bench-fit
.PHONY: bench-likeness

bench-sound: bench-sound-speed
	go run ./bench/sound labelled --music="$${MUSIC:?}" --sounds="$${SOUNDS:?}"
	go run ./bench/sound excerpts --music="$${MUSIC:?}"

bench-sound-speed: build
	@scripts/need ffmpeg fpcalc espeak-ng
	go run ./bench/sound speed --music="$${MUSIC:?}"
	go run ./bench/sound scale --music="$${MUSIC:?}"

bench-video: bench-video-speed
	go run ./bench/video quality --photos="$${PHOTOS:?}" --clips="$${CLIPS:?}" --sets="$${SETS:?}"
	go run ./bench/video copies --photos="$${PHOTOS:?}" --clips="$${CLIPS:?}" --filmed=5 --excerpts=1 --strangers=220

bench-video-speed: | need-go
	@scripts/need ffmpeg
	go run ./bench/video speed --photos="$${PHOTOS:?}"
	go run ./bench/video scale --photos="$${PHOTOS:?}"

# With DOCUMENTS and SHOTS it also writes the table of what is not a copy. With REPOSTS, ORIGINALS and
# UNRELATED it writes those of reposts. `go run ./bench/copies --help` describes those folders.
bench-copies: bench-copies-speed
	@scripts/need mogrify
	go run ./bench/copies edits --photos="$${PHOTOS:?}" --sets="$${SETS:?}"
	go run ./bench/copies strangers --photos="$${PHOTOS:?}" --sets="$${SETS:?}"
ifdef DOCUMENTS
	go run ./bench/copies folders --photos="$${PHOTOS:?}" --shots="$${SHOTS:?}" --documents="$${DOCUMENTS:?}"
endif
ifdef REPOSTS
	go run ./bench/copies reposts --photos="$${PHOTOS:?}" --python $(PEERS) \
		--originals="$${ORIGINALS:?}" --reposts="$${REPOSTS:?}" --unrelated="$${UNRELATED:?}"
endif

bench-copies-speed: $(PEERS) | need-go
	go run ./bench/copies extract --photos="$${PHOTOS:?}" --sets="$${SETS:?}" --python $(PEERS)
	go run ./bench/copies million --photos="$${PHOTOS:?}" --sets="$${SETS:?}"
	go run ./bench/copies growth --photos="$${PHOTOS:?}"

bench-likeness: | need-go
	go run ./bench/likeness --photos="$${PHOTOS:?}" --sets="$${SETS:?}" --sounds="$${SOUNDS:?}" --clips="$${CLIPS:?}"

bench-fit: $(PEERS) | need-go
	go run ./bench/fit score --photos="$${PHOTOS:?}" --sets="$${SETS:?}" --python $(PEERS)
