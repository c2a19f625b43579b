- topology: fabric
  cluster_default: false
  tree:
    switches:
      - switch: top
        children: s[1-2]
      - switch: s1
        nodes: c[1-2]
      - switch: s2
        nodes: c3,c4
- topology: racks
  cluster_default: true
  block:
    blocks:
      - block: b1
        nodes: c[1-2]
      - block: b2
        nodes: c[3-4]
    block_sizes:
      - 2
      - 4
- topology: plain
  cluster_default: false
  flat: true
- topology: loose
  cluster_default: false
  block:
    blocks:
      - block: x1
        nodes: c[1-2]
      - block: x2
        nodes: c[3-4]
      - block: x3
