package overlay

var dirOrder = patchSet{patches: []patch{
	in("os/dir.go", "f.readdir(n, readdirFileInfo)", "@; fhReorder(infos, FileInfo.Name)"),
	in("os/dir.go", "f.readdir(n, readdirName)", "@; fhReorder(names, func(name string) string { return name })"),
	in("os/dir.go", "f.readdir(n, readdirDirEntry)", "@; fhReorder(dirents, DirEntry.Name)"),
}}
