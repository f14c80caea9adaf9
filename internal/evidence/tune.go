package evidence

import (
	"os"
	"strconv"

	"github.com/semblance/semblance/core/fingerprint"
)

func T(name string, v float64) float64 {
	if s := os.Getenv(name); s != "" {
		f, _ := strconv.ParseFloat(s, 64)
		return f
	}
	return v
}
func Votes(q *Query, f fingerprint.Fingerprint) int {
	_, v := q.matcher.(*pictureQuery).hits(f)
	return v
}
