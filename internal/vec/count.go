package vec

// CountAtLeast returns how many of the values are no less than a limit.
func CountAtLeast(values []float32, limit float32) int {
	n := len(values) &^ (Pad - 1)
	return countAtLeast(values[:n], limit) + countAtLeastPlain(values[n:], limit)
}

func countAtLeastPlain(values []float32, limit float32) (count int) {
	for _, value := range values {
		if value >= limit {
			count++
		}
	}
	return count
}
