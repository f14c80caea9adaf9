//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// edited is a copy of a source, from which it begins offset seconds in.
type edited struct {
	path, kind, source string
	offset             float64
}

const excerptKind = "Excerpt of half, scaled"

// edit filters a stretch of a source, and any more inputs.
func (w videoFolder) edit(source clip, kind, filters string, crf int, offset, seconds float64, more ...string) edited {
	input := []string{"-ss", fmt.Sprintf("%.3f", offset), "-t", fmt.Sprint(seconds), "-i", source.path}
	path := w.encode("scale=320:trunc(160/dar)*2,setsar=1,"+filters, crf, append(input, more...)...)
	return edited{path, kind, source.path, offset}
}

// hardEdits makes an excerpt of five seconds for each edit that moves or surrounds the picture, and a still.
func (w videoFolder) hardEdits(source clip, backdrop string, random *rand.Rand) (copies []edited) {
	const seconds, crf = 5, 28
	length := min(seconds, source.seconds()-0.75)
	crop := fmt.Sprintf("crop=iw*0.7:ih*0.7:iw*%.2f:ih*%.2f", between(random, 0, 0.3), between(random, 0, 0.3))
	for _, edit := range [][2]string{
		{"Cropped to 70%", crop},
		{"A half turn", "hflip,vflip"},
		{"1.25× speed", "setpts=PTS/1.25"},
		{"Upright over a blurred copy", "split[back][front];[front]scale=270:-2[small];[back]scale=270:480:" +
			"force_original_aspect_ratio=increase,crop=270:480,boxblur=12[blurred];[blurred][small]overlay=0:(H-h)/2"},
		{"Inset in a photo at 60% of the width", "scale=288:250:force_original_aspect_ratio=decrease[small];" +
			"[1:v]scale=480:270,setsar=1[photo];[photo][small]overlay=(W-w)*0.7:(H-h)*0.4"},
		{"Filmed at an angle (simulated)", "pad=iw*1.3:ih*1.3:iw*0.15:ih*0.15:0x303030," +
			"perspective=W*0.04:H*0.02:W*0.95:H*0.14:W*0.07:H*0.98:W*0.92:H*0.85:sense=destination," +
			"gblur=sigma=0.8,eq=gamma=1.2:contrast=0.85,noise=alls=8:allf=t"},
		{"A single still", "trim=end_frame=1"},
	} {
		var more []string
		if strings.Contains(edit[1], "[1:v]") {
			more = []string{"-i", backdrop}
		}
		offset := between(random, 0, source.seconds()-length-0.25)
		copies = append(copies, w.edit(source, "Excerpt: "+edit[0], edit[1], crf, offset, length, more...))
	}
	return copies
}

// edits makes a copy of each kind, and several excerpts, at strengths drawn at random.
func (w videoFolder) edits(source clip, excerpts int, random *rand.Rand) (copies []edited) {
	number := func(format string, low, high float64) string {
		return fmt.Sprintf(format, between(random, low, high))
	}
	colour := func() string { return []string{"black", "black", "white", "0x203060"}[random.IntN(4)] }
	caption := func(height string) string {
		size := number("min(h*%.2f\\,w/10)", 0.08, 0.15)
		return "drawtext=text='Some words to read':fontcolor=white:borderw=2:" +
			"x=(w-tw)/2:y=h*" + height + "-th/2:fontsize=" + size
	}
	add := func(kind, filters string, crf int, offset, seconds float64) {
		copies = append(copies, w.edit(source, kind, filters, crf, offset, seconds))
	}
	half := source.seconds() / 2
	for range excerpts {
		add(excerptKind, number("scale=iw*%.2f:-2", 0.5, 0.8), 30, between(random, 0, half-0.25), half)
	}
	for _, edit := range [][2]string{
		{"Mirrored", "hflip"},
		{"Letterboxed", number("pad=iw:ih*%.2f:0:(oh-ih)/2:", 1.2, 1.8) + colour()},
		{"Pillarboxed", number("pad=iw*%.2f:ih:(ow-iw)/2:0:", 1.2, 1.8) + colour()},
		{"Captioned", caption("0.88")},
		{"Captioned higher up", caption(number("%.2f", 0.1, 0.75))},
		{"Captioned on a band", number("drawbox=y=ih*%.2f:h=ih:color=black@0.8:t=fill,", 0.78, 0.85) + caption("0.91")},
		{"Captioned in a bar", "pad=iw:ih*1.5:0:(oh-ih)/2," + caption("0.92")},
		{"Grey", "hue=s=0"},
		{"Brighter", number("eq=brightness=%.2f:contrast=1.15", 0.05, 0.12)},
		{"Cropped to 90–95%", number("crop=iw*%.2f:ow/a", 0.9, 0.95)},
		{"10 frames a second", "fps=10"},
		{"Shrunk to 128 pixels with no filter", "scale=128:-2:flags=neighbor"},
	} {
		add(edit[0], edit[1], 28, 0, source.seconds())
	}
	add("Heavily compressed", "null", 40, 0, source.seconds())
	everything := "hflip," + caption("0.88") + ",pad=iw:ih*1.33:0:(oh-ih)/2"
	add("Excerpt, mirrored, captioned and letterboxed", everything, 28, between(random, 0, half-0.25), half)
	return copies
}

// longQuery is five minutes of unrelated footage, with the sources fitted into its
// frame at the times returned.
func (w videoFolder) longQuery(sources []clip, photos []string, random *rand.Rand) (path string, starts []float64) {
	const length, rate = 300, 25
	var inputs []string
	var filters, parts strings.Builder
	var at float64
	add := func(path string, seconds float64) {
		n := len(inputs) / 2
		frames := int(seconds * rate)
		inputs = append(inputs, "-i", path)
		at += float64(frames) / rate
		fmt.Fprintf(&filters, "[%d:v]fps=%d,tpad=stop=-1:stop_mode=clone,trim=end_frame=%d,", n, rate, frames)
		filters.WriteString("scale='min(320,180*dar)':'min(180,320/dar)',")
		fmt.Fprintf(&filters, "scale=trunc(iw/2)*2:trunc(ih/2)*2,pad=320:180:-1:-1,setsar=1[p%d];", n)
		fmt.Fprintf(&parts, "[p%d]", n)
	}
	spare := float64(length)
	for _, source := range sources {
		spare -= min(source.seconds(), 10)
	}
	gap := max(2, spare/float64(len(sources)+1))
	for i, source := range sources {
		add(w.film(photos[i], 320, 180, rate, gap, random), gap-random.Float64())
		starts = append(starts, at)
		add(source.path, min(source.seconds(), 10))
	}
	rest := max(2, length-at)
	add(w.film(photos[len(sources)], 320, 180, rate, rest, random), rest)
	return w.encode(fmt.Sprintf("%s%sconcat=%d", &filters, &parts, len(inputs)/2), 28, inputs...), starts
}
