package maptable_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"runtime"

	"github.com/nibs/nibs/collector"
	"github.com/nibs/nibs/foundation/maptable"
)

func ExampleTable_MarshalJSON() {
	type square struct{ File, Rank int }
	stock, board := maptable.StrongToStrong[string, int](), maptable.StrongToStrong[square, string]()
	stock.StoreAll(maps.All(map[string]int{"pawn": 8, "king": 1}))
	board.Store(square{5, 1}, "king")

	text, _ := json.Marshal(stock)
	fmt.Println(stock, string(text))
	text, _ = json.Marshal(board)
	fmt.Println(board, string(text))
	// Output:
	// maptable[king:1 pawn:8] {"king":1,"pawn":8}
	// maptable[{5 1}:king] [[{"File":5,"Rank":1},"king"]]
}

func ExampleTable_DecodeJSON() {
	type user struct{ Name string }
	byID := maptable.StrongToWeak[int, user]()
	_, users, err := byID.DecodeJSON([]byte(`{"1": {"Name": "ada"}, "2": {"Name": "bo"}}`))
	if err != nil {
		fmt.Println(err)
	}

	users[0] = nil
	collector.CollectExhaustively()
	text, _ := json.Marshal(byID)
	fmt.Println(string(text))
	runtime.KeepAlive(users)
	// Output: {"2":{"Name":"bo"}}
}
