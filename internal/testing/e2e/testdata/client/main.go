// This program uses the client that oapi-codegen generates beside it, as an integrator's would.
// Its arguments are the daemon's URL and a token.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"example.com/erp/remessa"
)

func main() {
	client, err := remessa.NewClientWithResponses(os.Args[1], remessa.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", "Bearer "+os.Args[2])
		return nil
	}))
	if err != nil {
		log.Fatal(err)
	}
	pix := remessa.Order{Method: "pix", AmountCents: 150000, Payee: &remessa.Payee{PixKey: new("ana@example.com")}}
	sent, err := client.SubmitWithResponse(context.Background(), nil, remessa.Submission{BatchId: "generated", Payments: []remessa.Order{pix}})
	if err != nil || sent.JSON202 == nil {
		log.Fatal(sent, err)
	}
	batch, err := client.GetBatchWithResponse(context.Background(), sent.JSON202.BatchId, nil)
	if err != nil || batch.JSON200 == nil {
		log.Fatal(batch, err)
	}
	fmt.Println(batch.JSON200.BatchId, batch.JSON200.Total, batch.JSON200.AmountCents)
}
