project: 1

recipe: recipe.yaml
cron: "0 0 1 * *"   # when the next release is made, in UTC; null for never
anchors: 0.1        # the share of tasks that carries over, to keep scores comparable
baselines: [reference, heuristic]

# count: 1000       # tasks for each entry of the recipe, instead of its own counts
# workers: 8
# cluster: tcp://scheduler:8786
