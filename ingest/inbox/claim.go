package inbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/kit/folder"
	"github.com/remessa/remessa/internal/outbound"
)

// abandonedAfter is the age at which a claim is assumed to belong to a node that died.
const abandonedAfter = 15 * time.Second

// A claim is a hidden folder in the inbox that holds one file under its own
// name. It names one arrival, so answering it twice gives the same answer.
// All its state is in the folder's name, so one rename changes it for every node.
// A sender can forge one. That gives it no more than cutting or removing its own file would.
type claim struct {
	// at is when the file was claimed, or, if it has been answered, when it was answered.
	at       time.Time
	tag      string
	answered bool
	// mark is nil until the file's first answer.
	mark *mark
	// rejection is set while the file is answered as rejected.
	rejection outbound.Rejection
}

var claimPattern = regexp.MustCompile(`^\.(claimed|answered)-(\d{13})-([a-z2-7]{8})(?:-(.+))?$`)

func newClaim(m *mark) claim {
	return claim{at: time.Now(), tag: strings.ToLower(rand.Text()[:8]), mark: m}
}

func (c claim) String() string {
	state := "claimed"
	if c.answered {
		state = "answered"
	}
	name := fmt.Sprintf(".%s-%013d-%s", state, c.at.UnixMilli(), c.tag)
	if c.mark != nil {
		name += "-" + c.mark.String()
	}
	return name
}

func parseClaim(name string) (claim, bool) {
	groups := claimPattern.FindStringSubmatch(name)
	if groups == nil {
		return claim{}, false
	}
	ms, _ := strconv.ParseInt(groups[2], 10, 64)
	return claim{at: time.UnixMilli(ms), tag: groups[3], answered: groups[1] == "answered", mark: parseMark(groups[4])}, true
}

// abandoned is true of a time far ahead too, which only a forged claim has.
func (c claim) abandoned() bool { return time.Since(c.at).Abs() > abandonedAfter }

// claimOf returns the claim that a file is in.
func claimOf(path string) (claim, bool) { return parseClaim(filepath.Base(filepath.Dir(path))) }

// claim moves a file into a hidden folder, so that the sender can reuse its name and other
// nodes do not take it.
func (in *inbox) claim(path string) (c claim, claimed string, err error) {
	c, inClaim := claimOf(path)
	if inClaim {
		// A claim describes one file. Any that a sender put beside it would change each other's marks for ever.
		files, err := folder.List(in.root, filepath.Dir(path))
		if err != nil {
			return c, "", goneIfMissing(err)
		}
		inClaim = len(files) == 1
	}
	if inClaim && !c.answered {
		return c, path, nil
	}
	c = newClaim(c.mark)
	if inClaim {
		claimed, err = in.renameClaim(path, c)
		return c, claimed, err
	}
	dir := c.String()
	if err := in.root.Mkdir(dir, 0o750); err != nil {
		return c, "", err
	}
	claimed = filepath.Join(dir, filepath.Base(path))
	if err := in.root.Rename(path, claimed); err != nil {
		_ = in.root.Remove(dir)
		return c, "", goneIfMissing(err)
	}
	return c, claimed, nil
}

// renameClaim renames the folder that a file is in, and returns the file's new path.
func (in *inbox) renameClaim(path string, to claim) (string, error) {
	dir := to.String()
	return filepath.Join(dir, filepath.Base(path)), goneIfMissing(in.root.Rename(filepath.Dir(path), dir))
}

func goneIfMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errGone
	}
	return err
}
