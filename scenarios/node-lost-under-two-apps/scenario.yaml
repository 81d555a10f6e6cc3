description: A node falls silent. The pods of two apps on it still say Running.
namespace: ferries
written: The lab has one node.
investigate: namespace
expect:
  status: concluded
  findings:
    - object: Node/worker-2
      cause: node-lost
      mentions: stopped posting
      affected: [Deployment/timetable, Deployment/boarding]
