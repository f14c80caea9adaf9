package track

import (
	"slices"

	"github.com/semblance/semblance/core/fingerprint"
)

// mostSpares keeps all the marks of about a minute of lively video, in under a megabyte.
const mostSpares = 50_000

// spares holds the marks that only a query has. The longer a video is, the fewer of each frame's it keeps.
type spares struct {
	marks []rankedMark
	// cut is the rank from which marks are left out, or 0 while none is.
	cut int
}

type rankedMark struct {
	fingerprint.Mark
	rank int
}

func (s *spares) add(m fingerprint.Mark, rank int) {
	if s.cut > 0 && rank >= s.cut {
		return
	}
	s.marks = append(s.marks, rankedMark{m, rank})
	if len(s.marks) <= mostSpares {
		return
	}
	worst := 0
	for _, m := range s.marks {
		worst = max(worst, m.rank)
	}
	s.cut = max(1, worst*7/8)
	s.marks = slices.DeleteFunc(s.marks, func(m rankedMark) bool { return m.rank >= worst*7/8 })
}

func (s *spares) appendTo(marks []fingerprint.Mark) []fingerprint.Mark {
	for _, m := range s.marks {
		marks = append(marks, m.Mark)
	}
	return marks
}
