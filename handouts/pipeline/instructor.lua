-- What the instructor's edition adds to a lab's handout. Only this file reads solutions/.
local base = require("base")
local lab = require("lab")
local instructor = {}

local function notes(folder)
    local blocks = base.markdown(base.read(folder .. "/notes.md"))
    if blocks[1] and blocks[1].t == "Header" and blocks[1].level == 1 then blocks:remove(1) end
    return pandoc.Div(blocks):walk({
        Header = function(header) return pandoc.Header(header.level + 1, header.content) end,
        -- Their targets lie in the repository, not beside the page.
        Link = function(link) return link.target:match("^%a+:") and link or link.content end,
    }).content
end

local function mistake(entry, folder, file)
    local path = folder .. "/" .. file
    local text = base.read(path)
    local comment, task = text:match("^(//.-)\n// expect: (%S+)")
    if not task then base.fail(path, "expected a comment, then `// expect: TASK KIND CONCEPT`") end
    local verdict
    if text:match("\n// needs: gpu\n") then
        verdict = base.div("needs-gpu", {
            pandoc.Para(base.words("This one needs a GPU: it takes a size beyond the simulator's reach.")),
            base.code(("./grade %s --file %s --task %s --gpu"):format(entry.name, path, task), "sh"),
        })
    else
        local said = lab.simulate({ entry.name, "--file", path, "--task", task })
        -- With the path in it, the replay command is wider than a page.
        said = said:gsub("\n( *)(replay: [^\n]-) %-%-file ", "\n%1%2 \\\n%1    --file ")
        verdict = base.code(said, "output")
    end
    return base.div("mistake", {
        pandoc.Header(3, { pandoc.Code(file) }),
        base.comment(lab.uncomment(comment)),
        verdict,
    })
end

function instructor.sections(entry)
    local folder = "solutions/" .. entry.folder
    local blocks = pandoc.List({ pandoc.Header(2, "Walk-through", { id = "walk-through" }) })
    blocks:extend(notes(folder))
    blocks:insert(pandoc.Header(2, "Typical mistakes", { id = "typical-mistakes" }))
    blocks:extend(base.markdown(("Each file of `%s/wrong/`, and what the grader says of it in the "
        .. "simulator."):format(folder)))
    for _, file in ipairs(base.list(folder .. "/wrong", "%.cu$")) do
        blocks:insert(mistake(entry, folder .. "/wrong", file))
    end
    return blocks
end

return instructor
