description: A ready node carries a vendor's conditions set to True, and is cordoned without harm.
namespace: ferries-spare
written: The lab's one node runs no vendor agent.
investigate: node/worker-1
expect: { status: healthy }
