//go:build unix

package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/semblance/semblance/bench/internal/must"
	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/core/signature"
)

const (
	// materialRate is the sample rate of everything that the benchmark makes.
	materialRate   = 16000
	excerptSeconds = 10
	// An excerpt is cut from the middle of a slot after the edit, so that echoes and changes of speed have room.
	slotSeconds = 14
	// slotLevel is the root mean square of every slot, and of the voice that is laid over it.
	slotLevel = 0.05
	// quietest is the root mean square under which an excerpt is a pause, and is drawn again (−60 dB).
	quietest = 0.001
)

// edit is something done to an excerpt, as ffmpeg's options.
type edit struct {
	name, options string
	// rate is how many seconds of the original pass in one of the result.
	rate float64
	// inMean says that the edit counts towards the mean.
	inMean bool
}

func speed(factor float64) string {
	return fmt.Sprintf("-af asetrate=%.0f,aresample=%d", materialRate*factor, materialRate)
}

func pitch(factor float64) string { return fmt.Sprintf("%s,atempo=%f", speed(factor), 1/factor) }

// In the options, FOLDER stands for the folder of the material.
var edits = []edit{
	{"None", "", 1, true},
	{"A room, with noise", "-i FOLDER/room.wav -i FOLDER/noise.wav -filter_complex " +
		"[0][1]afir=gtype=none,volume=0.5,highpass=150,lowpass=5000[r];[r][2]amix=normalize=0", 1, true},
	{"An equally loud voice", "-i FOLDER/voice.wav -filter_complex amix=normalize=0", 1, true},
	{"Speed +5%", speed(1.05), 1.05, true},
	{"Speed −5%", speed(0.95), 0.95, true},
	{"Tempo +12%", "-af atempo=1.12", 1.12, true},
	{"Tempo −12%", "-af atempo=0.88", 0.88, true},
	{"Pitch +6%", pitch(1.06), 1, true},
	{"Pitch −6%", pitch(0.94), 1, true},
	{"MP3 at 24 kbit/s", "-b:a 24k -f mp3", 1, false},
}

// excerpt is where a slot was cut from.
type excerpt struct {
	track string
	start float64
}

const speechName = "speech-"

func (e excerpt) isSpeech() bool { return strings.Contains(filepath.Base(e.track), speechName) }

// material is a folder of tracks and edited excerpts. A file that is already there is not made again.
type material struct {
	folder string
	random *rand.Rand
	// stored are the tracks of the library, and strangers those that are kept out of it.
	stored, strangers []string
	// excerpts come from stored tracks and then from strangers.
	excerpts []excerpt
	// reel is the file of their slots.
	reel string
}

// file returns the path of a file of the material, which write makes if it is missing.
func (m *material) file(name string, write func(path string)) string {
	path := filepath.Join(m.folder, name)
	if _, err := os.Stat(path); err != nil {
		unfinished := filepath.Join(m.folder, "unfinished.wav")
		write(unfinished)
		must.Do(os.Rename(unfinished, path))
	}
	return path
}

var materialFormat = fmt.Sprint("-ac 1 -ar ", materialRate)

func save(path string, samples []float32) {
	data := must.Get(binary.Append(nil, binary.LittleEndian, samples))
	ffmpeg(data, "-f f32le "+materialFormat, "-", "-c:a pcm_f32le", path)
}

// addTracks keeps every fourth out of the library.
func (m *material) addTracks(paths []string) {
	for i, source := range paths {
		name := fmt.Sprint(len(m.stored)+len(m.strangers), "-", filepath.Base(source), ".wav")
		path := m.file(name, func(path string) { ffmpeg(nil, "", source, "-vn "+materialFormat, path) })
		if i%4 == 3 {
			m.strangers = append(m.strangers, path)
		} else {
			m.stored = append(m.stored, path)
		}
	}
}

// speak has espeak-ng read sentences of words drawn from a text, at about 175 words a minute.
func (m *material) speak(name, voice string, words []string, minutes int) string {
	var script strings.Builder
	for range 175 * minutes {
		script.WriteString(words[m.random.IntN(len(words))])
		script.WriteString([]string{". ", ", ", " "}[min(2, m.random.IntN(16))])
	}
	return m.file(name, func(path string) { run([]byte(script.String()), "espeak-ng", "-v", voice, "-w", path) })
}

func level(samples []float32) float64 {
	var sum float64
	for _, x := range samples {
		sum += float64(x * x)
	}
	return math.Sqrt(sum / float64(len(samples)))
}

func appendAtLevel(dst, samples []float32, to float64) []float32 {
	gain := float32(to / level(samples))
	for _, x := range samples {
		dst = append(dst, gain*x)
	}
	return dst
}

// cut draws excerpts from the tracks, and saves them end to end, so that one run of ffmpeg edits them all.
func (m *material) cut(perTrack int) string {
	const slotSamples, margin = slotSeconds * materialRate, (slotSeconds - excerptSeconds) / 2 * materialRate
	var reel []float32
	for _, path := range slices.Concat(m.stored, m.strangers) {
		samples := read(path, "").samples
		for drawn, tries := 0, 0; drawn < perTrack && tries < 10*perTrack && len(samples) > 2*slotSamples; tries++ {
			at := m.random.IntN(len(samples) - slotSamples)
			if slot := samples[at:][:slotSamples]; level(slot[margin:slotSamples-margin]) > quietest {
				reel = appendAtLevel(reel, slot, slotLevel)
				m.excerpts = append(m.excerpts, excerpt{path, float64(at) / materialRate})
				drawn++
			}
		}
	}
	return m.file("excerpts.wav", func(path string) { save(path, reel) })
}

// roomResponse is a click and then echoes that hold as much power, and fall by 60 dB in half a second.
func roomResponse() []float32 {
	const length, firstEcho = materialRate / 2, materialRate / 200
	random := rand.New(rand.NewPCG(1, 1))
	echoes := make([]float32, length)
	for i := firstEcho; i < length; i++ {
		echoes[i] = float32(random.NormFloat64() * math.Pow(0.001, float64(i)/length))
	}
	response := appendAtLevel(nil, echoes, math.Sqrt(0.5/length))
	response[0] = math.Sqrt2 / 2
	return response
}

// addInterference makes the files that edits mix in: a voice as loud as the excerpts, and pink noise 10 dB under them.
func (m *material) addInterference(words []string) {
	length := len(m.excerpts) * slotSeconds * materialRate
	speech := m.speak("speech.wav", "en-us+m3", words, 2+len(m.excerpts)*slotSeconds/50)
	m.file("voice.wav", func(path string) {
		save(path, appendAtLevel(nil, read(speech, materialFormat+" -f wav").samples[:length], slotLevel))
	})
	m.file("noise.wav", func(path string) {
		source := fmt.Sprintf("anoisesrc=c=pink:seed=1:r=%d:d=%d", materialRate, length/materialRate)
		ffmpeg(nil, "-f lavfi", source, "-af highpass=150", path)
		save(path, appendAtLevel(nil, read(path, "").samples, slotLevel/math.Sqrt(10)))
	})
	m.file("room.wav", func(path string) { save(path, roomResponse()) })
}

// edited returns the file of all the excerpts after an edit.
func (m *material) edited(which int) string {
	return m.file(fmt.Sprint("edit-", which), func(path string) {
		ffmpeg(nil, "", m.reel, strings.ReplaceAll(edits[which].options, "FOLDER", m.folder), path)
	})
}

// lead is how many seconds into its slot an excerpt begins.
func (e edit) lead() float64 { return (slotSeconds - excerptSeconds*e.rate) / 2 }

// startOf is the time at which an excerpt begins in the edited file.
func (e edit) startOf(excerpt int) float64 { return (float64(excerpt*slotSeconds) + e.lead()) / e.rate }

// queries returns the item of each excerpt after an edit.
func (m *material) queries(which int, p profile.Profile) (items []signature.Item) {
	all := read(m.edited(which), "")
	for i := range m.excerpts {
		start := edits[which].startOf(i)
		items = append(items, all.between(start, start+excerptSeconds).item(p, ""))
	}
	return items
}

// newMaterial makes a library of the music and of speech. Every voice that reads a stranger is also stored.
func newMaterial(o *options) *material {
	m := &material{folder: cmp.Or(o.Keep, o.scratch), random: rand.New(rand.NewPCG(o.Seed, 0))}
	must.Do(os.MkdirAll(m.folder, 0o750))
	words := regexp.MustCompile("[a-z]+").FindAllString(strings.ToLower(string(must.Get(os.ReadFile(o.Text)))), -1)
	voices := []string{"en", "en-us", "en+f3"}
	var speech []string
	for i := range o.Speech {
		speech = append(speech, m.speak(fmt.Sprint(speechName, i), voices[i%len(voices)], words, 3))
	}
	m.addTracks(o.tracks())
	m.addTracks(speech)
	m.reel = m.cut(o.Cuts)
	m.addInterference(words)
	return m
}
