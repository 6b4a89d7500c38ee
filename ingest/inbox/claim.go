package inbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/internal/payment"
)

// abandonedAfter is the age at which a claim is assumed to belong to a node that died.
const abandonedAfter = 15 * time.Second

// A claim is a hidden folder in the inbox that holds one file under its own
// name. It names one arrival, so answering it twice gives the same answer.
// All its state is in the folder's name, so one rename changes it for every node.
type claim struct {
	// at is when the file was claimed, or, if it has been answered, when it was answered.
	at       time.Time
	tag      string
	answered bool
	// mark is nil until the file's first answer.
	mark *mark
	// rejection is set while the file is answered as rejected.
	rejection payment.Rejection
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

// claimOf returns the claim that a file is in.
func claimOf(path string) (claim, bool) { return parseClaim(filepath.Base(filepath.Dir(path))) }

// claim moves a file into a hidden folder, so that the sender can reuse its name and other
// nodes do not take it.
func (in *Inbox) claim(path string) (c claim, claimed string, err error) {
	c, inClaim := claimOf(path)
	if inClaim && !c.answered {
		return c, path, nil
	}
	c = newClaim(c.mark)
	if inClaim {
		claimed, err = in.renameClaim(path, c)
		return c, claimed, err
	}
	dir := filepath.Join(in.Dir, c.String())
	if err := os.Mkdir(dir, 0o750); err != nil {
		return c, "", err
	}
	claimed = filepath.Join(dir, filepath.Base(path))
	if err := os.Rename(path, claimed); err != nil {
		_ = os.Remove(dir)
		return c, "", goneIfMissing(err)
	}
	return c, claimed, nil
}

// renameClaim renames the folder that a file is in, and returns the file's new path.
func (in *Inbox) renameClaim(path string, to claim) (string, error) {
	dir := filepath.Join(in.Dir, to.String())
	return filepath.Join(dir, filepath.Base(path)), goneIfMissing(os.Rename(filepath.Dir(path), dir))
}

func goneIfMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errGone
	}
	return err
}
