// Package power keeps the machine awake, and suspends it. It does not know why.
package power
