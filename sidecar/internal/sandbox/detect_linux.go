package sandbox

var mechanisms = []candidate{{"bubblewrap", bubblewrap}, {"Landlock", kernelLandlock}}

var stages = map[string]stage{stageBridge: bridge, stageKeep: keep, stageRestrict: restrict}
