package evidence

import (
	"os"
	"strconv"
)

func knob(name string, usual float64) float64 {
	if value, err := strconv.ParseFloat(os.Getenv(name), 64); err == nil {
		return value
	}
	return usual
}
