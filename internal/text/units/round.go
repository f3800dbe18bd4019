package units

import (
	"math"
	"strconv"
)

// Round keeps so many decimal places of an estimate.
func Round(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places))/math.Pow10(places) + 0 // adding zero turns -0 into 0
}

// Significant keeps so many significant digits of an estimate.
func Significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // it was a float
	return rounded
}
