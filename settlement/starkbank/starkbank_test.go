package starkbank

import (
	"testing"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"

	"github.com/remessa/remessa/internal/testing/rig"
	"github.com/remessa/remessa/splitter"
)

func TestSign_MatchesAVectorThatStarksOwnLibraryVerifies(t *testing.T) {
	key := Key{secp256k1.PrivKeyFromBytes([]byte{1})}
	rig.Equal(t, "signature", key.sign("project/1:1700000000:"),
		"MEQCIAjm1zOs8bwslRgvSa6jmGU15C2P2UH7uW1gEY8hoy31AiAkmchp7ShHyVphHhNczWk772ulGemvvSmafcPytUu/nA==")
}

func TestOwner(t *testing.T) {
	ana := owner{Name: "Ana Cláudia de Lima", TaxID: "***.982.247-**"}
	company := owner{Name: "Gráfica Sol Ltda.", TaxID: "11.222.333/0001-81"}
	for _, c := range []struct {
		owner owner
		payee splitter.Payee
		same  bool
	}{
		{ana, splitter.Payee{Name: "anything", TaxID: "52998224725"}, true},
		{ana, splitter.Payee{Name: ana.Name, TaxID: "52998324725"}, false},
		{ana, splitter.Payee{TaxID: rig.Payer}, false},
		{company, splitter.Payee{TaxID: rig.Payer}, true},
		{company, splitter.Payee{TaxID: "11222333000262"}, false},
		{ana, splitter.Payee{Name: "ANA CLAUDIA D LIM"}, true},
		{ana, splitter.Payee{Name: "Ana Lima"}, true},
		{ana, splitter.Payee{Name: "Ana Souza"}, false},
		{ana, splitter.Payee{Name: "Paula de Lima"}, false},
		{ana, splitter.Payee{}, true},
	} {
		rig.Equal(t, c.payee.Name+c.payee.TaxID, c.owner.matches(&c.payee), c.same)
	}
}
