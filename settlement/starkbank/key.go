package starkbank

import (
	"crypto/sha256"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	"github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
)

var oidSecp256k1 = asn1.ObjectIdentifier{1, 3, 132, 0, 10}

// A Key signs requests.
type Key struct{ private *secp256k1.PrivateKey }

// ParseKey reads a SEC1 PEM key on secp256k1, a curve that crypto/x509 refuses.
func ParseKey(text string) (Key, error) {
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "EC PRIVATE KEY" {
			continue
		}
		var sec1 struct {
			Version int
			Secret  []byte
			Curve   asn1.ObjectIdentifier `asn1:"optional,explicit,tag:0"`
			Public  asn1.BitString        `asn1:"optional,explicit,tag:1"`
		}
		if _, err := asn1.Unmarshal(block.Bytes, &sec1); err != nil || !sec1.Curve.Equal(oidSecp256k1) {
			return Key{}, errors.New("it is not a key on the curve secp256k1")
		}
		return Key{secp256k1.PrivKeyFromBytes(sec1.Secret)}, nil
	}
	return Key{}, errors.New(`it has no PEM block "EC PRIVATE KEY"`)
}

func (k Key) sign(message string) string {
	digest := sha256.Sum256([]byte(message))
	return base64.StdEncoding.EncodeToString(ecdsa.Sign(k.private, digest[:]).Serialize())
}
