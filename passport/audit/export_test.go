package audit

var Sample = sample
