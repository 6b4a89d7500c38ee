package starkdouble

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/remessa/remessa/internal/testing/rig"
)

// pageOf pages through items from the newest. render returns nil for one that is left out.
func pageOf[T any](d *Double, name string, items []T, query url.Values, render func(T) (created time.Time, item object)) reply {
	limit, err := strconv.Atoi(query.Get("limit"))
	if query.Get("limit") == "" {
		limit, err = 100, nil
	}
	if err != nil || limit < 1 || limit > 100 {
		return d.misuse("limit must be from 1 to 100")
	}
	next, err := strconv.Atoi(query.Get("cursor"))
	if err != nil {
		next = len(items)
	}
	page := []object{}
	for ; next > 0 && len(page) < limit; next-- {
		created, item := render(items[next-1])
		day := created.UTC().Format(time.DateOnly)
		inRange := day >= query.Get("after") && (query.Get("before") == "" || day <= query.Get("before"))
		if item != nil && inRange && d.now().Sub(created) >= d.switches.ListLag {
			page = append(page, item)
		}
	}
	if next == 0 {
		return ok(object{name: page, "cursor": nil})
	}
	return ok(object{name: page, "cursor": strconv.Itoa(next)})
}

func (d *Double) list(resource string, query url.Values) reply {
	return pageOf(d, nounOf(resource)+"s", d.entities[strings.TrimSpace(resource+" "+query.Get("tags"))], query, func(e *entity) (time.Time, object) {
		status, ids := query.Get("status"), query.Get("ids")
		if e.deleted || status != "" && status != e.status || ids != "" && !slices.Contains(strings.Split(ids, ","), e.id) {
			return e.created, nil
		}
		return e.created, e.json()
	})
}

func (d *Double) listLogs(resource string, query url.Values) reply {
	logs := d.logs[resource]
	if id := query.Get(nounOf(resource) + "Ids"); id != "" {
		logs = d.logs[id]
	}
	return pageOf(d, "logs", logs, query, func(l *logEntry) (time.Time, object) {
		if kind := query.Get("types"); kind != "" && kind != l.kind {
			return l.created, nil
		}
		return l.created, object{"id": "1", "type": l.kind, "errors": l.errors, "created": stamp(l.created), nounOf(resource): l.entity.json()}
	})
}

func institution(code string) reply {
	if code != "260" {
		return ok(object{"institutions": []object{}})
	}
	return ok(object{"institutions": []object{{"name": "Banco Exemplo", "strCode": code, "spiCode": "18236120"}}})
}

// ownerOf knows the keys that the rig makes: p7@example.com is person 7's.
func ownerOf(key string) (name, maskedCPF string, known bool) {
	var n int
	if _, err := fmt.Sscanf(key, "p%d@example.com", &n); err != nil {
		return "", "", false
	}
	cpf := rig.CPF(n)
	return fmt.Sprintf("Pessoa Exemplo %d", n), "***." + cpf[3:6] + "." + cpf[6:9] + "-**", true
}

func lookUpKey(key string) reply {
	name, cpf, known := ownerOf(key)
	if !known {
		return badRequest("invalidPixKey", "Invalid key")
	}
	encrypted := "*" + base64.StdEncoding.EncodeToString([]byte(key))
	return ok(object{"key": object{
		"id": key, "name": name, "taxId": cpf, "ispb": "18236120", "branchCode": encrypted, "accountNumber": encrypted,
		"accountType": "checking", "status": "registered",
	}})
}

func previewBill(barcode string) (resource string, cents int64) {
	cents, _ = strconv.ParseInt(barcode[4:15], 10, 64)
	if strings.ContainsAny(barcode[1:2], "157") {
		return "tax-payment", cents
	}
	return "utility-payment", cents
}

// fieldsOf splits a BR Code, or one of its templates, into its fields.
func fieldsOf(code string) map[string]string {
	fields := map[string]string{}
	for len(code) >= 4 {
		length, err := strconv.Atoi(code[2:4])
		if err != nil || len(code) < 4+length {
			return nil
		}
		fields[code[:2]], code = code[4:4+length], code[4+length:]
	}
	return fields
}

func amountOf(brcode string) int64 {
	cents, _ := strconv.ParseInt(strings.Replace(fieldsOf(brcode)["54"], ".", "", 1), 10, 64)
	return cents
}

func (d *Double) preview(body []byte) reply {
	var request struct {
		Previews []map[string]string `json:"previews"`
	}
	if json.Unmarshal(body, &request) != nil || len(request.Previews) != 1 {
		return d.misuse("expected one preview")
	}
	code := request.Previews[0]["id"]
	kind, payment := "boleto-payment", object{"name": "Cedente Exemplo", "taxId": "11.222.333/0001-81", "amount": 1}
	switch {
	case strings.HasPrefix(code, "000201"):
		fields := fieldsOf(code)
		name, cpf, known := ownerOf(fieldsOf(fields["26"])["01"])
		if !known || len(fields["63"]) != 4 {
			return badRequest("invalidBrcode", "Invalid BR Code")
		}
		kind, payment = "brcode-payment", object{"name": name, "taxId": cpf, "amount": amountOf(code), "allowChange": d.switches.AllowChange}
	case code[0] == '8':
		kind, payment["amount"] = previewBill(code)
	}
	return ok(object{"previews": []object{{"id": code, "type": kind, "payment": payment}}})
}
