package blocks

func mustBeGiven(call string, given bool) {
	if !given {
		panic("blocks: the function given to " + call + " is nil; give one that can be called")
	}
}
