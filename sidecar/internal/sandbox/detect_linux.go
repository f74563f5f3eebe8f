package sandbox

var mechanisms = []candidate{{"bubblewrap", bubblewrap}, {"Landlock", kernelLandlock}}

var stages = map[string]stage{stageKeep: keep, stageRestrict: restrict}
