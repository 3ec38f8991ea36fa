package cli

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// DurationFlag adds a flag that takes a length of time as people write it: 90s, 1h 30m, 7d.
func DurationFlag(cmd *cobra.Command, value *time.Duration, name string, initial time.Duration, usage string) {
	*value = initial
	cmd.Flags().Var((*duration)(value), name, usage)
}

type duration time.Duration

var days = regexp.MustCompile(`[0-9.]+d`)

func (d *duration) Set(text string) error {
	text = days.ReplaceAllStringFunc(strings.ToLower(strings.ReplaceAll(text, " ", "")), func(match string) string {
		count, err := strconv.ParseFloat(strings.TrimSuffix(match, "d"), 64)
		if err != nil {
			return match
		}
		return strconv.FormatFloat(24*count, 'f', -1, 64) + "h"
	})
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 {
		return errors.New("expected a length of time such as 90s, 15m, 2h or 7d")
	}
	*d = duration(parsed)
	return nil
}

func (d *duration) String() string {
	if *d == 0 {
		return "0" // which keeps "(default 0s)" out of the help
	}
	return time.Duration(*d).String()
}

func (*duration) Type() string { return "duration" }
